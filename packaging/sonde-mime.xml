<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-sonde">
    <comment>Sonde snapshot</comment>
    <icon name="sonde"/>
    <magic><match type="string" offset="0" value="\x89SONDE\r\n"/></magic>
    <glob pattern="*.sonde"/>
  </mime-type>
  <mime-type type="application/x-java-hprof">
    <comment>Java heap dump</comment>
    <magic><match type="string" offset="0" value="JAVA PROFILE 1.0"/></magic>
    <glob pattern="*.hprof"/>
    <glob pattern="*.hprof.gz"/>
  </mime-type>
  <mime-type type="application/x-java-flight-recording">
    <comment>Java flight recording</comment>
    <magic><match type="string" offset="0" value="FLR\0"/></magic>
    <glob pattern="*.jfr"/>
  </mime-type>
</mime-info>
