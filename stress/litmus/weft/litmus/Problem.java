package weft.litmus;

/**
 * Why the input cannot be run.
 *
 * @param file empty if none is to blame
 * @param line 0 if not known
 */
record Problem(String file, long line, String message) {}
