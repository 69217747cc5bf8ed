package sonde.probe;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Only for compiling: stands for the JDK's annotation that always inlines a method. */
@Retention(RetentionPolicy.RUNTIME)
@interface ForceInline {}
