cmake_minimum_required(VERSION 3.22)
project(cases NONE)
enable_testing()

# Every test adds its name, folder and variables to the file that $LOG names.
function(case name)
  add_test(NAME "${name}" COMMAND sh -c [[echo "$0 $(pwd -P) ${A-unset} ${B-unset} ${C-unset} ${D-unset}" >>"$LOG"]] "${name}")
  if(ARGN)
    set_tests_properties("${name}" PROPERTIES ${ARGN})
  endif()
endfunction()

add_subdirectory(sub)
case(disabled DISABLED ON)
case(plain)
case("plain (a+b) [x]" TIMEOUT 1.5 RUN_SERIAL ON RESOURCE_LOCK printer WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}")
case(env)
set_tests_properties(env PROPERTIES
  ENVIRONMENT "A=1;D=kept"
  ENVIRONMENT_MODIFICATION "A=string_append:2;A=cmake_list_prepend:0;B=path_list_prepend:/b;C=unset:;D=set:x;D=reset:")

case(stop-db FIXTURES_CLEANUP db FIXTURES_REQUIRED disk)
case(unmount FIXTURES_CLEANUP disk)
case(fill-db FIXTURES_SETUP db DEPENDS start-db)
case(start-db FIXTURES_SETUP db FIXTURES_REQUIRED disk)
case(mount FIXTURES_SETUP disk RESOURCE_LOCK drive)
case(query FIXTURES_REQUIRED db)
case(write FIXTURES_REQUIRED disk)

case(special TIMEOUT 3 PROCESSORS 2 PROCESSOR_AFFINITY ON RESOURCE_GROUPS "gpus:1" COST 5 LABELS unit)
set_property(TEST special PROPERTY TIMEOUT_AFTER_MATCH 1 ready)

add_test(NAME unbuilt COMMAND no-such-program)
