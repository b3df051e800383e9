package org.openjdk.jcstress.annotations;

/** What an outcome means for its test. */
public enum Expect {
    /** May occur. */
    ACCEPTABLE,
    /** May occur, and is what the test is about. */
    ACCEPTABLE_INTERESTING,
    /** Fails the test. */
    FORBIDDEN,
    /** Fails the test, as an undeclared outcome does. */
    UNKNOWN
}
