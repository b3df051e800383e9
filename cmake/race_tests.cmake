# The tests of the race detector, in tests/races.

weft_add_test_classes(race tests/races/cases)

if(NOT WEFT_SANITIZER)
  weft_add_test_groups(races "${race_classes}" interpreted compiled colored-interpreted colored-compiled reports)
endif()
