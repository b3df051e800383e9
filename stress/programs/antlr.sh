#!/usr/bin/env bash
# ANTLR generates a parser, which then parses 30,000 statements.
# packages: antlr4
cat >Sums.g4 <<'END'
grammar Sums;
program: statement* EOF;
statement: NAME '=' value ';' | 'if' value statement ('else' statement)? | '{' statement* '}' | value ';';
value: value '(' (value (',' value)*)? ')' | '-' value | <assoc=right> value '^' value | value ('*' | '/') value
     | value ('+' | '-') value | '(' value ')' | NAME | NUMBER;
NAME: [a-z]+;
NUMBER: [0-9]+;
SPACE: [ \n]+ -> skip;
END
antlr4 -visitor Sums.g4
sha256sum ./*.java
export CLASSPATH=.:/usr/share/java/antlr4.jar:/usr/share/java/antlr4-runtime.jar:/usr/share/java/treelayout.jar
javac -nowarn ./*.java
seq 30000 | sed 's/.*/if f(&, -x) { y = (& + b) * c ^ 2 ^ d; } else g(&)(z) - 1;/' >input
java org.antlr.v4.gui.TestRig Sums program -tree input | sha256sum
