package weft.jshell;

import java.util.ArrayList;
import java.util.List;
import jdk.jshell.tool.JavaShellToolBuilder;

/** The JDK's jshell, but for the engine that it uses when none is named. */
final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(args));
        // jshell takes any unambiguous start of an option's name, after one dash or two.
        if (arguments.stream().noneMatch(argument -> argument.matches("--?exe[a-z]*(=.*)?")))
            arguments.addFirst("--execution=" + EngineProvider.NAME);
        System.exit(JavaShellToolBuilder.builder().start(arguments.toArray(String[]::new)));
    }
}
