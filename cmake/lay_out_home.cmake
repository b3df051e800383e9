# Fills HOME with everything of the JDK in HOST but its VM and its `java`. Run with cmake -P.

file(MAKE_DIRECTORY "${HOME}/bin" "${HOME}/lib/server")

file(GLOB linked RELATIVE "${HOST}" "${HOST}/lib/*" "${HOST}/conf" "${HOST}/include" "${HOST}/jmods" "${HOST}/legal"
     "${HOST}/release")
list(FILTER linked EXCLUDE REGEX "^lib/(server|client|minimal|zero)$")
foreach(entry ${linked})
  file(REMOVE "${HOME}/${entry}")
  file(CREATE_LINK "${HOST}/${entry}" "${HOME}/${entry}" SYMBOLIC)
endforeach()

# A tool finds its home from the real path of its executable, so a link would run the host's VM. A sanitized VM
# loads only into a sanitized launcher; there, run a tool as `java -m`.
if(NOT SANITIZER)
  file(GLOB tools RELATIVE "${HOST}" "${HOST}/bin/*")
  list(REMOVE_ITEM tools bin/java)
  foreach(tool ${tools})
    file(COPY_FILE "${HOST}/${tool}" "${HOME}/${tool}")
  endforeach()
endif()

file(WRITE "${HOME}/.weft" "This home runs Weft on the class library of ${HOST}\n")
