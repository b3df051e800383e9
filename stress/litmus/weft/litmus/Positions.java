package weft.litmus;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.SourcePositions;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.constant.ConstantDescs;
import java.util.HashMap;
import java.util.Map;

/** Where classes and their methods are declared. The first to tell of one is believed. */
final class Positions {
    private record Position(String file, long line) {}

    /** By binary class name, a space, and the method's name if any. */
    private final Map<String, Position> positions = new HashMap<>();

    Problem locate(String className, String methodName, String message) {
        Position position = positions.getOrDefault(className + " " + methodName,
                positions.getOrDefault(className + " ", new Position(className, 0)));
        return new Problem(position.file(), position.line(), message);
    }

    void add(CompilationUnitTree unit, SourcePositions offsets) {
        String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
        for (Tree declaration : unit.getTypeDecls()) {
            if (declaration instanceof ClassTree type) {
                add(prefix + type.getSimpleName(), type, unit, offsets);
            }
        }
    }

    private void add(String name, ClassTree type, CompilationUnitTree unit, SourcePositions offsets) {
        positions.putIfAbsent(name + " ", after(type.getModifiers(), type, unit, offsets));
        for (Tree member : type.getMembers()) {
            if (member instanceof ClassTree nested) {
                add(name + "$" + nested.getSimpleName(), nested, unit, offsets);
            } else if (member instanceof MethodTree method) {
                positions.putIfAbsent(name + " " + method.getName(),
                        after(method.getModifiers(), method, unit, offsets));
            }
        }
    }

    private static Position after(ModifiersTree modifiers, Tree owner, CompilationUnitTree unit,
            SourcePositions offsets) {
        long offset = Math.max(offsets.getEndPosition(unit, modifiers) - 1, offsets.getStartPosition(unit, owner));
        return new Position(unit.getSourceFile().getName(), unit.getLineMap().getLineNumber(offset));
    }

    /** A class file knows only the first line of each method's code. A constructor's stands for the class. */
    void add(String name, ClassModel type) {
        String file = type.findAttribute(Attributes.sourceFile()).map(source -> source.sourceFile().stringValue())
                .orElse(name);
        for (MethodModel method : type.methods()) {
            int line = method.code().flatMap(code -> code.findAttribute(Attributes.lineNumberTable()))
                    .flatMap(table -> table.lineNumbers().stream().findFirst())
                    .map(first -> first.lineNumber()).orElse(0);
            String methodName = method.methodName().stringValue();
            positions.putIfAbsent(name + " " + (methodName.equals(ConstantDescs.INIT_NAME) ? "" : methodName),
                    new Position(file, line));
        }
    }
}
