package sonde.probe;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Only for compiling: stands for the JDK's annotation that keeps a method out of its callers' code. */
@Retention(RetentionPolicy.RUNTIME)
@interface DontInline {}
