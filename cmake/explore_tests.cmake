# The tests of `weft explore`, in tests/explore.

if(WEFT_SANITIZER)
  return()
endif()

weft_add_test_classes(explore tests/explore/cases)
add_library(Outside MODULE tests/explore/cases/Outside.cpp)
set_target_properties(Outside PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${explore_classes}")
add_dependencies(explore_tests weft Outside)
weft_add_test_groups(explore "${explore_classes}" RareBugs Twins Abilities Outside Command)
