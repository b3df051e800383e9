// JaCoCo, the AspectJ weaver, Byte Buddy and Byteman each change a class as it loads, in a VM of their own. They are
// older than the class files of this JDK.
// javac: --release 11
// jars: aspectjweaver.jar byte-buddy.jar byte-buddy-agent.jar org.jacoco.core.jar asm-all.jar

import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import java.util.zip.ZipFile;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.matcher.ElementMatchers;
import org.aspectj.lang.annotation.AfterReturning;
import org.aspectj.lang.annotation.Aspect;
import org.jacoco.core.tools.ExecFileLoader;

public class RealAgents {
    static final String JARS = "/usr/share/java/";
    static final StringBuilder REPORT = new StringBuilder();

    public static class Subject {
        static String greet(int number) { return number > 5 ? "large" : "small"; }
        public static void main(String[] args) { System.out.println(greet(3)); }
    }

    @Aspect
    public static class Tracing {
        @AfterReturning(pointcut = "execution(* *..*Subject.greet(..))", returning = "result")
        public void trace(Object result) { System.out.println("advised " + result); }
    }

    public static class WithByteBuddy {
        public static void main(String[] args) {
            new AgentBuilder.Default().with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION)
                    .type(ElementMatchers.named("RealAgents$Subject"))
                    .transform((type, description, loader, module, domain) ->
                            type.method(ElementMatchers.named("greet")).intercept(FixedValue.value("intercepted")))
                    .installOn(ByteBuddyAgent.getInstrumentation());
            Subject.main(args);
        }
    }

    static void run(String expected, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(
                List.of(System.getProperty("java.home") + "/bin/java", "-cp", System.getProperty("java.class.path")));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(arguments));
        Process child = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String output = new String(child.getInputStream().readAllBytes());
        if (child.waitFor() != 0 || !output.startsWith(expected)) throw new AssertionError(command + ": " + output);
        REPORT.append(output);
    }

    public static void main(String[] args) throws Exception {
        try (ZipFile outer = new ZipFile(JARS + "org.jacoco.agent.jar")) {
            Files.copy(outer.getInputStream(outer.getEntry("jacocoagent.jar")), Path.of("jacoco.jar"));
        }
        run("small", "-javaagent:jacoco.jar=destfile=coverage,includes=RealAgents*", "RealAgents$Subject");
        ExecFileLoader coverage = new ExecFileLoader();
        coverage.load(new File("coverage"));
        coverage.getExecutionDataStore().accept(
                data -> REPORT.append(data.getName() + Arrays.toString(data.getProbes()) + "\n"));

        Files.writeString(Path.of("aop.xml"), "<aspectj><aspects><aspect name='RealAgents$Tracing'/></aspects></aspectj>");
        run("advised", "-javaagent:" + JARS + "aspectjweaver.jar", "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Dorg.aspectj.weaver.loadtime.configuration=file:aop.xml", "RealAgents$Subject");

        run("intercepted", "-javaagent:" + JARS + "byte-buddy-agent.jar", "-Dnet.bytebuddy.experimental=true",
                "RealAgents$WithByteBuddy");

        Files.write(Path.of("rules.btm"), List.of("RULE inject", "CLASS RealAgents$Subject", "METHOD greet", "IF $1 == 3",
                "DO return \"injected\"", "ENDRULE"));
        run("injected", "-javaagent:" + JARS + "byteman.jar=script:rules.btm", "RealAgents$Subject");
        System.out.print(REPORT);
    }
}
