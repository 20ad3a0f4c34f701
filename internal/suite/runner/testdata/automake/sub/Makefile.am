TESTS = exit-0 made-0
check_SCRIPTS = made-0
made-0: exit-0
	cp $(srcdir)/exit-0 $@
