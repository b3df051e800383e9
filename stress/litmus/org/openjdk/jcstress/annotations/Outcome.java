package org.openjdk.jcstress.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Says what to make of some outcomes. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Inherited
@Repeatable(Outcome.Outcomes.class)
public @interface Outcome {
    /** Outcomes or regular expressions. The empty string stands for all that nothing else matches. */
    String[] id() default "";

    Expect expect();

    String desc() default "";

    /** Lets the annotation repeat. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE)
    @Inherited
    @interface Outcomes {
        Outcome[] value();
    }
}
