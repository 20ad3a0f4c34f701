project('part')
test('shared', find_program('../../case.sh'), args: ['shared of the part', '0'])
