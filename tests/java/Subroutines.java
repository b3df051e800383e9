// Random nests of try, catch, finally, loops and early exits, compiled with jsr and ret as javac 1.4 did, must do what a
// direct reading of them does. Arguments: the seed and the number of programs.
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

public class Subroutines {
    enum Kind { STEP, THROW, RETURN, BREAK, BOTH, IF, SWITCH, LOOP, CATCH, FINALLY }
    record Statement(Kind kind, int line, Statement first, Statement second) {}

    /** What a program does: it leaves a trail of line numbers, and takes its decisions from the trail. */
    public static class Trail {
        int hash;
        Trail(int start) { hash = start; }
        public int step(int line) { return (hash = hash * 1103515245 + line) >>> 30; }
        public void fail(int line) {
            if (step(line) == 0) throw new IllegalStateException();
        }
    }

    static Random random;
    static int lines;

    static Statement generate(int depth, boolean inLoop) {
        Kind kind = depth == 0 ? Kind.values()[random.nextInt(inLoop ? 4 : 3)]
                : random.nextInt(3) == 0 ? Kind.FINALLY : Kind.values()[4 + random.nextInt(6)];
        if (depth == 0) return new Statement(kind, ++lines, null, null);
        return new Statement(kind, ++lines, generate(depth - 1, inLoop || kind == Kind.LOOP), generate(random.nextInt(depth), inLoop));
    }

    /** Returns the statement that ended this one early, or null. */
    static Statement evaluate(Statement s, Trail trail) {
        switch (s.kind) {
            case STEP: trail.step(s.line); return null;
            case THROW, RETURN, BREAK: return trail.step(s.line) == 0 ? s : null;
            case IF: return evaluate(trail.step(s.line) == 0 ? s.first : s.second, trail);
            case SWITCH: return evaluate(trail.step(s.line) % 2 == 1 ? s.first : s.second, trail);
            default:
        }
        Statement exit = evaluate(s.first, trail);
        switch (s.kind) {
            case BOTH: return exit != null ? exit : evaluate(s.second, trail);
            case CATCH: return exit != null && exit.kind == Kind.THROW ? evaluate(s.second, trail) : exit;
            case LOOP:
                if (exit == null) exit = evaluate(s.first, trail);
                return exit != null && exit.kind != Kind.BREAK ? exit : evaluate(s.second, trail);
            default:
                Statement overriding = evaluate(s.second, trail);
                return overriding != null ? overriding : exit;
        }
    }

    /** A loop or a try that encloses the code being written. Its range has gaps where it is being left. */
    static class Scope {
        Label exit, subroutine;
        List<Label> bounds = new ArrayList<>();
    }

    static class Compiler {
        static final ClassDesc TRAIL = ClassDesc.of("Subroutines$Trail");
        final CodeBuilder code;
        final List<Scope> scopes = new ArrayList<>();
        final int padding;
        int locals = 1;

        Compiler(CodeBuilder code, int padding) {
            this.code = code;
            this.padding = padding;
        }

        CodeBuilder step(Statement s) {
            return code.aload(0).sipush(s.line).invokevirtual(TRAIL, "step", MethodTypeDesc.of(CD_int, CD_int));
        }

        void leave(Statement s) {
            Label stay = code.newLabel();
            step(s).ifne(stay);
            int first = scopes.size();
            while (first > 0 && (s.kind == Kind.RETURN || scopes.get(first - 1).exit == null)) {
                Scope scope = scopes.get(--first);
                scope.bounds.add(code.newBoundLabel());
                if (scope.subroutine != null) code.with(JsrInstruction.of(scope.subroutine));
            }
            if (s.kind == Kind.RETURN) code.sipush(s.line).ireturn();
            else code.goto_(scopes.get(first - 1).exit);
            code.labelBinding(stay);
            for (Scope scope : scopes.subList(first, scopes.size())) scope.bounds.add(stay);
        }

        void within(Scope scope, Statement body, Label handler) {
            scopes.add(scope);
            scope.bounds.add(code.newBoundLabel());
            compile(body);
            code.nop();
            scope.bounds.add(code.newBoundLabel());
            scopes.removeLast();
            for (int i = 0; handler != null && i < scope.bounds.size(); i += 2) {
                code.exceptionCatchAll(scope.bounds.get(i), scope.bounds.get(i + 1), handler);
            }
        }

        void compile(Statement s) {
            Label other = code.newLabel(), end = code.newLabel();
            Scope scope = new Scope();
            code.lineNumber(s.line);
            switch (s.kind) {
                case STEP -> step(s).pop();
                case THROW -> code.aload(0).sipush(s.line).invokevirtual(TRAIL, "fail", MethodTypeDesc.of(CD_void, CD_int));
                case RETURN, BREAK -> leave(s);
                case BOTH -> { compile(s.first); compile(s.second); }
                case IF, SWITCH -> {
                    Label chosen = code.newLabel();
                    List<SwitchCase> odd = List.of(SwitchCase.of(1, chosen), SwitchCase.of(3, chosen));
                    if (s.kind == Kind.IF) step(s).ifne(other);
                    else if (s.line % 2 == 0) step(s).tableswitch(other, odd);
                    else step(s).lookupswitch(other, odd);
                    code.labelBinding(chosen);
                    compile(s.first);
                    code.goto_(end).labelBinding(other);
                    compile(s.second);
                }
                case LOOP -> {
                    int counter = locals++;
                    scope.exit = code.newLabel();
                    code.iconst_2().istore(counter).labelBinding(other);
                    within(scope, s.first, null);
                    code.iinc(counter, -1).iload(counter).ifgt(other).labelBinding(scope.exit);
                    locals--;
                    compile(s.second);
                }
                case CATCH -> {
                    within(scope, s.first, other);
                    code.goto_(end).labelBinding(other).pop();
                    compile(s.second);
                }
                case FINALLY -> {
                    int thrown = locals++, address = locals++;
                    JsrInstruction call = JsrInstruction.of(scope.subroutine = code.newLabel());
                    within(scope, s.first, other);
                    // The subroutine runs with an int in this local or with a reference, depending on its caller.
                    code.iconst_1().istore(thrown).with(call).iload(thrown).pop().goto_(end);
                    code.labelBinding(other).astore(thrown).with(call).aload(thrown).athrow();
                    code.labelBinding(scope.subroutine).astore(address);
                    code.new_(CD_Object).pop();
                    for (int i = 0; i < padding; i++) code.nop();
                    compile(s.second);
                    code.with(RetInstruction.of(address));
                    locals -= 2;
                }
            }
            code.labelBinding(end);
        }
    }

    static void check(Statement program, int padding, int major) throws Exception {
        byte[] file = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(ClassDesc.of("Probe"), c -> c
                .withVersion(major, 0).withFlags(ClassFile.ACC_PUBLIC)
                .withMethodBody("run", MethodTypeDesc.of(CD_int, Compiler.TRAIL), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code -> {
                    new Compiler(code, padding).compile(program);
                    code.iconst_0().ireturn();
                }));
        Method run = new ClassLoader() {
            Class<?> define() { return defineClass(null, file, 0, file.length); }
        }.define().getMethod("run", Trail.class);
        for (int round = 0; round < 20; round++) {
            int start = random.nextInt(), line;
            Trail expected = new Trail(start), actual = new Trail(start);
            Statement exit = evaluate(program, expected);
            try {
                line = (Integer) run.invoke(null, actual);
            } catch (InvocationTargetException e) {
                line = -((IllegalStateException) e.getCause()).getStackTrace()[1].getLineNumber();
            }
            assert line == (exit == null ? 0 : exit.kind == Kind.THROW ? -exit.line : exit.line) : line + " for " + program;
            assert actual.hash == expected.hash : program;
        }
    }

    public static void main(String[] args) throws Exception {
        long seed = args.length > 0 ? Long.parseLong(args[0]) : 1;
        System.out.println("seed " + seed);
        random = new Random(seed);
        for (int left = args.length > 1 ? Integer.parseInt(args[1]) : 40; left > 0; left--) {
            lines = 0;
            check(generate(2 + left % 4, false), 0, 49 + left % 2);
        }
        // Three copies of this subroutine are too far apart for short jumps.
        Statement leaves = new Statement(Kind.RETURN, 3, null, null), breaks = new Statement(Kind.BREAK, 4, null, null);
        check(new Statement(Kind.LOOP, 1, new Statement(Kind.FINALLY, 2, leaves, breaks), leaves), 20000, 49);
    }
}
