package weft.litmus;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.Outcome;

/** A test's {@code @Outcome} annotations, as a rule for each id. */
record Expectations(List<Rule> rules) {
    record Rule(Pattern id, Expect expect, String description) {}

    static Expectations read(List<Class<?>> annotated) throws Malformed {
        List<Rule> rules = new ArrayList<>();
        for (Class<?> type : annotated) {
            for (Outcome outcome : type.getAnnotationsByType(Outcome.class)) {
                for (String id : outcome.id()) {
                    try {
                        rules.add(new Rule(Pattern.compile(id), outcome.expect(), outcome.desc()));
                    } catch (PatternSyntaxException e) {
                        throw new Malformed(type,
                                "the @Outcome id \"" + id + "\" is not a regular expression: " + e.getDescription());
                    }
                }
            }
        }
        return new Expectations(rules);
    }

    /** The index of the first rule that spells the outcome, else matches it, else the last default; or else -1. */
    int ruleFor(String outcome) {
        int matching = -1;
        int fallback = -1;
        for (int i = 0; i < rules.size(); i++) {
            Pattern id = rules.get(i).id();
            if (id.pattern().isEmpty()) {
                fallback = i;
            } else if (id.pattern().equals(outcome)) {
                return i;
            } else if (matching < 0 && id.matcher(outcome).matches()) {
                matching = i;
            }
        }
        return matching < 0 ? fallback : matching;
    }
}
