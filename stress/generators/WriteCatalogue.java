import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;

/**
 * Turns stress/catalogue into Java sources, and compiles them.
 *
 * <p>Arguments: that folder, the folder for the sources, the one for the classes, the jar, and the class path.
 */
final class WriteCatalogue {
    private enum Mode {
        Plain("get", "set", "weakCompareAndSetPlain"),
        Opaque("getOpaque", "setOpaque", null),
        ReleaseAcquire("getAcquire", "setRelease", "weakCompareAndSetAcquire"),
        Volatile("getVolatile", "setVolatile", "weakCompareAndSet");

        final String get;
        final String set;
        final String weakCas;

        Mode(String get, String set, String weakCas) {
            this.get = get;
            this.set = set;
            this.weakCas = weakCas;
        }
    }

    private record Family(String name, String verdicts, String weak, String description, String body) {}

    private static final Pattern ACCESS = Pattern.compile("([WRUC])([xyz])([0-9xyz]?)(?:\\.([pov]))?");
    private static final String IMPORTS = """
            import static org.openjdk.jcstress.annotations.Expect.*;

            import java.lang.invoke.*;
            import java.util.concurrent.locks.*;
            import java.util.function.*;
            import org.openjdk.jcstress.annotations.*;
            import org.openjdk.jcstress.infra.results.*;
            """;
    private static final String HANDLE = """

                static VarHandle handle(MethodHandles.Lookup owner, String name, Class<?> type) {
                    try {
                        return owner.findVarHandle(owner.lookupClass(), name, type);
                    } catch (ReflectiveOperationException e) {
                        throw new AssertionError(e);
                    }
                }
            """;

    private WriteCatalogue() {}

    public static void main(String[] args) throws IOException {
        Path from = Path.of(args[0]);
        Path to = Files.createDirectories(Path.of(args[1]));
        List<Family> families = new ArrayList<>();
        for (String line : withoutComments(from.resolve("shapes.txt")).strip().split("\n+")) {
            String[] columns = line.split(" *\\| *");
            families.add(new Family(columns[0], columns[1], columns[2], columns[4], translate(columns[3])));
        }
        for (String section : withoutComments(from.resolve("programs.txt")).strip().split("\n\n")) {
            String[] parts = section.split("\n", 2);
            String[] columns = parts[0].split(" *\\| *");
            families.add(new Family(columns[0], columns[1], columns[2], columns[3], parts[1].stripIndent()));
        }

        List<String> javac = new ArrayList<>(List.of("-g", "-Xlint:all", "-Werror", "-d", args[2], "-cp", args[4]));
        for (Family family : families) {
            javac.add(Files.writeString(to.resolve(family.name() + ".java"), sourceOf(family)).toString());
        }
        javac.add(Files.copy(from.resolve("HappensBefore.java"), to.resolve("HappensBefore.java")).toString());
        run("javac", javac.toArray(String[]::new));
        run("jar", "--create", "--file", args[3], "-C", args[2], ".");
    }

    private static String withoutComments(Path file) throws IOException {
        return Files.readString(file).replaceAll("(?m)^#.*\n", "");
    }

    private static void run(String tool, String... arguments) {
        if (ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments) != 0) {
            System.exit(1);
        }
    }

    /** From the notation of shapes.txt to that of programs.txt. */
    private static String translate(String program) {
        long reads = Pattern.compile("[RUC=][xyz]").matcher(program).results().count();
        String parameter = "I".repeat((int) reads) + "_Result r";
        Set<String> fields = new TreeSet<>();
        StringBuilder methods = new StringBuilder();
        StringBuilder arbiter = new StringBuilder();
        int actors = 0;
        int results = 0;
        for (String actor : program.split(" / ")) {
            StringBuilder body = new StringBuilder();
            String indent = "";
            for (String step : actor.split(" ")) {
                Matcher access = ACCESS.matcher(step);
                if (step.startsWith("=")) {
                    arbiter.append("r.r" + ++results + " = " + step.substring(1) + ";\n");
                } else if (access.matches()) {
                    fields.add("shared int " + access.group(2) + ";\n");
                    body.append(indent + statementFor(access, step.startsWith("W") ? "" : "r.r" + ++results) + "\n");
                } else {
                    if (step.equals("[")) {
                        fields.add("final Lock lock = new ReentrantLock();\n");
                    }
                    indent = step.equals("{") ? "    " : "";
                    body.append(statementFor(step) + "\n");
                }
            }
            methods.append(method("Actor", "actor" + ++actors, body.indexOf("r.r") < 0 ? "" : parameter, body));
        }
        return String.join("", fields) + methods
                + (arbiter.isEmpty() ? "" : method("Arbiter", "arbiter", parameter, arbiter));
    }

    private static String method(String role, String name, String parameter, CharSequence body) {
        return "@" + role + " public void " + name + "(" + parameter + ") {\n" + body.toString().indent(4) + "}\n";
    }

    private static String statementFor(MatchResult access, String result) {
        String variable = access.group(2);
        String operand = access.group(3);
        Mode fixed = switch (access.group(4)) {
            case null -> null;
            case "p" -> Mode.Plain;
            case "o" -> Mode.Opaque;
            default -> Mode.Volatile;
        };
        return switch (access.group(1)) {
            case "W" -> fixed == null
                    ? "store(" + variable + ", " + operand + ");"
                    : store(fixed, variable, operand, fixed == Mode.Plain);
            case "R" -> result + " = "
                    + (fixed == null ? "load(" + variable + ")" : load(fixed, "int", variable, fixed == Mode.Plain))
                    + ";";
            case "U" -> result + " = (int) " + handleOf(variable) + ".getAndAdd(this, 1);";
            default -> "store(" + operand + ", " + result + " = load(" + variable + "));";
        };
    }

    private static String statementFor(String step) {
        return switch (step) {
            case "full" -> "VarHandle.fullFence();";
            case "rel" -> "VarHandle.releaseFence();";
            case "acq" -> "VarHandle.acquireFence();";
            case "{" -> "synchronized (this) {";
            case "}" -> "}";
            case "[" -> "lock.lock();";
            case "]" -> "lock.unlock();";
            case "{}" -> "synchronized (new Object()) {}";
            default -> throw new IllegalArgumentException("unknown step " + step);
        };
    }

    private static String sourceOf(Family family) {
        StringBuilder tests = new StringBuilder();
        for (Mode mode : Mode.values()) {
            String verdict = family.verdicts().split(" ")[mode.ordinal()];
            if (!verdict.equals("-")) {
                String test = (family.body().contains("@Signal") ? "@JCStressTest(Mode.Termination)" : "@JCStressTest")
                        + "\n@Description(\"" + family.description() + "\")\n" + outcomes(family, verdict)
                        + "@State\npublic static class " + mode + " {\n" + inMode(family.body(), mode).indent(4) + "}";
                tests.append("\n" + test.indent(4));
            }
        }
        return IMPORTS + "\npublic class " + family.name() + " {" + tests + HANDLE + "}\n";
    }

    private static String outcomes(Family family, String verdict) {
        String weak = switch (verdict) {
            case "A" -> "expect = ACCEPTABLE_INTERESTING, desc = \"Weak, and allowed\"";
            case "F" -> "expect = FORBIDDEN, desc = \"Weak, and forbidden\"";
            case "?" -> "expect = ACCEPTABLE, desc = \"Weak; the specifications leave it open\"";
            default -> throw new IllegalArgumentException("unknown verdict " + verdict + " for " + family.name());
        };
        String ordinary = "expect = ACCEPTABLE";
        boolean isNegated = family.weak().startsWith("not ");
        String ids = "id = {\"" + family.weak().replaceFirst("^not ", "").replace(" ; ", "\", \"") + "\"}, ";
        if (family.body().contains("@Signal")) {
            ordinary = "id = \"TERMINATED\", " + ordinary;
        }
        return "@Outcome(" + ids + (isNegated ? ordinary : weak) + ")\n@Outcome(" + (isNegated ? weak : ordinary)
                + ")\n";
    }

    /** A variable is accessed directly if all its accesses are plain or all volatile, and else through a handle. */
    private static String inMode(String body, Mode mode) {
        for (MatchResult shared : Pattern.compile("shared (\\w+) (\\w+);").matcher(body).results().toList()) {
            String type = shared.group(1);
            String name = shared.group(2);
            boolean hasFixedMode = Pattern.compile(handleOf(name) + "\\.|\\b" + name + " = |= " + name + ";")
                    .matcher(body.split("@Arbiter")[0]).find();
            boolean isVolatile = mode == Mode.Volatile && !hasFixedMode;
            boolean isDirect = mode == Mode.Plain || isVolatile;
            body = body.replace("load(" + name + ")", load(mode, type, name, isDirect))
                    .replaceAll("store\\(" + name + ", (.*?)\\);", store(mode, name, "$1", isDirect));
            String handle = !body.contains(handleOf(name) + ".") ? "" : "static final VarHandle " + handleOf(name)
                    + " = handle(MethodHandles.lookup(), \"" + name + "\", " + type + ".class);\n";
            body = body.replace(shared.group(), handle + (isVolatile ? "volatile " : "") + type + " " + name + ";");
        }
        return body.replace("$set", mode.set).replace("$weakCas", "" + mode.weakCas);
    }

    private static String load(Mode mode, String type, String variable, boolean isDirect) {
        return isDirect ? variable : "(" + type + ") " + handleOf(variable) + "." + mode.get + "(this)";
    }

    private static String store(Mode mode, String variable, String value, boolean isDirect) {
        return isDirect
                ? variable + " = " + value + ";"
                : handleOf(variable) + "." + mode.set + "(this, " + value + ");";
    }

    private static String handleOf(String variable) {
        return variable.toUpperCase(Locale.ROOT);
    }
}
