// A home holds Weft's own files, and links to those of a JDK. The script bin/weft-bind makes the links, and then writes
// `.binding`, of three lines:
//   the size and time of the JDK's lib/modules, then those of libjvm.so
//   the JDK's version
//   the JDK's path
// The binding is current while the first line is true, so that no start but the first has to look for a JDK.
//
// The launchers do without the C++ library, which takes longer to load than they take to run. Their few strings are
// never freed.
#pragma once

namespace weft {

struct BoundHome {
  const char* path;
  const char* program;  // The real name of this executable, which is in bin/.
  const char* jdk_version;
};

// The home of this executable, bound anew if need be. If this user may not do that, the process starts again from a
// copy of the home in the user's cache. Exits with a message if there is no JDK.
BoundHome enter_bound_home(char** argv);
const char* bound_jdk(const BoundHome& home);

[[gnu::format(printf, 1, 2)]] char* format_text(const char* format, ...);
[[noreturn]] void fail_launch(const char* message);

}  // namespace weft
