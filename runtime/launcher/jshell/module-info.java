/** bin/jshell, with an execution engine that needs no debugger. See docs/compatibility.md. */
module weft.jshell {
    requires transitive jdk.jshell;

    exports weft.jshell;

    provides jdk.jshell.spi.ExecutionControlProvider with weft.jshell.EngineProvider;
}
