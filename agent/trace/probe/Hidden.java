package sonde.probe;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Only for compiling: stands for the JDK's annotation that leaves a method out of stack traces. */
@Retention(RetentionPolicy.RUNTIME)
@interface Hidden {}
