/** For -Dcom.sun.management.agent.class. */
public final class AgentProbe {
    private AgentProbe() {}

    public static void premain(String words) {
        System.out.println("The agent says " + words);
    }
}
