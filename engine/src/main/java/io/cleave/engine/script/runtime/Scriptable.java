package io.cleave.engine.script.runtime;

import com.google.errorprone.annotations.Keep;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets scripts call a method. On an execution, it is a function or a variable of the script. On any other object that
 * a script is given, it is a method. A static one that takes a {@link Meter} first adds a method to the class of its
 * second parameter.
 */
@Keep
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Scriptable {
    /** The name of the variable that it reads, if it is not called. */
    String variable() default "";

    /** The class that it adds a static method to. One named {@code create} is a constructor. */
    Class<?> staticOf() default void.class;
}
