project('cases')
subproject('part')

# A test takes the line that it adds to the log, its exit status, and what it prints on standard output and on standard error.
case = find_program('case.sh')
add_test_setup('usual', is_default: true, exclude_suites: 'flaky', env: ['B=from the setup'])

foreach status : ['0', '1', '77', '99', 'signal']
  test('exit ' + status, case, args: ['exit ' + status, status])
  test('inverted ' + status, case, args: ['inverted ' + status, status], should_fail: true)
endforeach

foreach name, output : {
  'ok': '1..2\nok 1\nok 2 # SKIP', 'not ok': 'ok\nnot ok\n1..2', 'todo': '1..1\nnot ok 1 # TODO', 'done': '1..1\nok 1 # todo',
  'skipped': '1..0 # SKIP', 'short': '1..2\nok', 'bail': 'ok\nBail out!', 'none': '1..3', 'twice': '1..2\nok 1\nok 1',
  'swapped': '1..2\nok 2\nok 1', 'late': 'ok\n1..2\nok', 'two plans': '1..1\nok\n1..1', 'hash': 'not ok 1 issue #12 # TODO',
}
  test('tap ' + name, case, args: ['tap ' + name, '0', output], protocol: 'tap')
  test('inverted tap ' + name, case, args: ['inverted tap ' + name, '0', output], protocol: 'tap', should_fail: true)
endforeach
test('tap excused', case, args: ['tap excused', '1', 'not ok'], protocol: 'tap', should_fail: true)
test('tap stderr', case, args: ['tap stderr', '0', 'ok', 'not ok'], protocol: 'tap')
test('own path', case, args: ['own path', '0'], env: ['PATH=/nowhere'])
test('tap status', case, args: ['tap status', '1', 'ok'], protocol: 'tap')

env = environment()
env.append('A', 'more')
test('surroundings', case, args: ['surroundings', '0'], env: env, workdir: meson.current_source_dir(), timeout: 7, is_parallel: false)
test('left out', case, args: ['left out', '0'], suite: 'flaky')
foreach name : ['a*', 'ab', 'it\'s [x]', '-v', 'shared']
  test(name, case, args: [name, '0'])
endforeach
foreach suite : ['fast', 'slow']
  test('twin', case, args: ['twin', '0'], suite: suite, env: ['A=' + suite])
endforeach
