AUTOMAKE_OPTIONS = serial-tests
TESTS_ENVIRONMENT = A=serial
TESTS = first-0 second-1 third-1
XFAIL_TESTS = third-1
