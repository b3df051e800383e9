import java.util.Locale;

/** Java's numeric types. */
enum Primitive {
    BYTE, SHORT, CHAR, INT, LONG, FLOAT, DOUBLE;

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    int size() {
        return switch (this) {
            case BYTE -> 1;
            case SHORT, CHAR -> 2;
            case INT, FLOAT -> 4;
            case LONG, DOUBLE -> 8;
        };
    }

    /** The type that arithmetic on it has. */
    Primitive promoted() {
        return ordinal() < INT.ordinal() ? INT : this;
    }

    String cast(String expression) {
        return "(" + this + ") (" + expression + ")";
    }

    /** As a long that is the same for every NaN. */
    String observed(String expression) {
        return isReal() ? "Double.doubleToLongBits(" + expression + ")" : expression;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
