// The JDK's tools. The build reads the names from here, and puts a launcher in bin/ for each.
#pragma once

#include <array>
#include <string_view>

namespace weft {

struct Tool {
  std::string_view name;
  const char* main_class;
  // As the tool's user would give them. A path at the end may start at <home>, this home, or be <jdk>, the JDK's.
  std::array<const char*, 4> options{};
};

inline constexpr const char* kAllModules = "-J--add-modules=ALL-DEFAULT";
// Without jmods, jlink copies from the running home, and refuses files that are not the JDK's.
inline constexpr const char* kLinksFromJdk = "-J-Djava.home=<jdk>";

inline constexpr Tool kTools[] = {
    {"jar", "jdk.jartool/sun.tools.jar.Main"},
    {"jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main"},
    {"javac", "jdk.compiler/com.sun.tools.javac.Main", {kAllModules}},
    {"javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main", {kAllModules}},
    {"javap", "jdk.jdeps/com.sun.tools.javap.Main"},
    {"jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd"},
    {"jconsole",
     "jdk.jconsole/sun.tools.jconsole.JConsole",
     {kAllModules, "-J--add-opens=java.base/java.io=jdk.jconsole", "-J-Djconsole.showOutputViewer",
      "-J-Djdk.attach.allowAttachSelf=true"}},
    {"jdb", "jdk.jdi/com.sun.tools.example.debug.tty.TTY"},
    {"jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main"},
    {"jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main"},
    {"jfr", "jdk.jfr/jdk.jfr.internal.tool.Main"},
    {"jhsdb", "jdk.hotspot.agent/sun.jvm.hotspot.SALauncher"},
    {"jimage", "jdk.jlink/jdk.tools.jimage.Main"},
    {"jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo"},
    {"jlink", "jdk.jlink/jdk.tools.jlink.internal.Main", {kAllModules, kLinksFromJdk}},
    {"jmap", "jdk.jcmd/sun.tools.jmap.JMap"},
    {"jmod", "jdk.jlink/jdk.tools.jmod.Main"},
    {"jnativescan", "jdk.jdeps/com.sun.tools.jnativescan.Main"},
    {"jpackage", "jdk.jpackage/jdk.jpackage.main.Main", {kLinksFromJdk}},
    {"jps", "jdk.jcmd/sun.tools.jps.Jps"},
    {"jrunscript", "java.scripting/com.sun.tools.script.shell.Main", {kAllModules}},
    {"jshell", "weft.jshell/weft.jshell.Main", {"-J--module-path=<home>/lib/weft/jshell.jar"}},
    {"jstack", "jdk.jcmd/sun.tools.jstack.JStack"},
    {"jstat", "jdk.jcmd/sun.tools.jstat.Jstat"},
    {"jstatd", "jdk.jstatd/sun.tools.jstatd.Jstatd"},
    {"jwebserver", "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer"},
    {"keytool", "java.base/sun.security.tools.keytool.Main"},
    {"rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl"},
    {"serialver", "jdk.compiler/sun.tools.serialver.SerialVer"},
};

}  // namespace weft
