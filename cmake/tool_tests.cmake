# The tests of tests/tools. Each runs on the host JDK, and points monitoring tools at Weft processes of its own.

set(WEFT_HEAP_READER /usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar
    CACHE FILEPATH "VisualVM's library for HPROF files")

set(tool_exports --add-exports=jdk.attach/sun.tools.attach=ALL-UNNAMED
                 --add-exports=jdk.management.agent/jdk.internal.agent=ALL-UNNAMED)
weft_add_test_classes(tool tests/tools ${tool_exports} -cp "${WEFT_HEAP_READER}")

string(COMPARE NOTEQUAL "${WEFT_SANITIZER}" "" is_sanitized)

# The remaining arguments are the main class and its own.
function(weft_add_tool_test name)
  add_test(NAME tools/${name}
           COMMAND "${harness}/run-program" 0 "" "${WEFT_HOST_JDK}/bin/java" -XX:TieredStopAtLevel=1
                   -XX:+UseSerialGC ${tool_exports} "-Dweft.home=${WEFT_HOME}"
                   "-Dweft.interprets=$<IF:${is_sanitized},true,false>"
                   -cp "${tool_classes}:${WEFT_HEAP_READER}" ${ARGN})
  set_tests_properties(tools/${name} PROPERTIES LABELS tools TIMEOUT 300)
endfunction()

weft_add_tool_test(beans/g1 RemoteBeans g1)
if(NOT WEFT_SANITIZER)
  weft_add_tool_test(beans/z RemoteBeans z)
  weft_add_tool_test(own-tools/g1 CommandLineTools g1 "${WEFT_HOME}")
  weft_add_tool_test(files FilesAndPermissions)
  foreach(collector g1 z)
    weft_add_tool_test(stock-tools/${collector} CommandLineTools ${collector} "${WEFT_HOST_JDK}")
    weft_add_tool_test(heap-dumps/${collector} HeapDumps ${collector})
  endforeach()
endif()
