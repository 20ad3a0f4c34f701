SUBDIRS = sub . serial
export B = exported
AM_TESTS_ENVIRONMENT = A='set up'; export A;

TEST_EXTENSIONS = .sh .tap
SH_LOG_COMPILER = $(SHELL)
TAP_LOG_COMPILER = $(SHELL)
TAP_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/tap-driver.sh

TESTS = after.sh needs-data.sh exit-0.sh exit-1.sh exit-77.sh exit-99.sh deep/exit-0.sh xfail-0.sh xfail-1.sh good.tap bad.tap
XFAIL_TESTS = xfail-0.sh xfail-1.sh
after.log: exit-1.log
needs-data.log: data
data:
	touch $@
