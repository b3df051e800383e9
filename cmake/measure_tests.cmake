# The tests of stress/measure. They check its logic, and no time.

if(NOT WEFT_SANITIZER)
  add_test(NAME measure COMMAND python3 -B "${PROJECT_SOURCE_DIR}/tests/measure/test_measure.py")
  set(variables "PYTHONPATH=${PROJECT_SOURCE_DIR}/stress" "WEFT_HOME=${WEFT_HOME}" "HOTSPOT_HOME=${WEFT_HOST_JDK}")
  set_tests_properties(measure PROPERTIES TIMEOUT 300 ENVIRONMENT "${variables}")
endif()
