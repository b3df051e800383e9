package org.openjdk.jcstress.annotations;

/** What a test asks. */
public enum Mode {
    /** Which results can the actors produce? */
    Continuous,
    /** Does the actor return once it is signalled? The outcomes are TERMINATED, STALE and ERROR. */
    Termination
}
