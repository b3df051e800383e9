#!/usr/bin/env bash
# Checkstyle applies twelve checks to java.util.concurrent.
# packages: checkstyle unzip
unzip -qj "$REFERENCE_HOME/lib/src.zip" 'java.base/java/util/concurrent/[A-L]*.java' -d sources
{
  echo '<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "configuration_1_3.dtd">'
  echo '<module name="Checker"><property name="severity" value="warning"/>'
  echo '<property name="haltOnException" value="false"/><module name="TreeWalker">'
  printf '<module name="%s"/>\n' CyclomaticComplexity FinalLocalVariable HiddenField Indentation InnerAssignment \
    JavadocMethod JavadocParagraph MagicNumber NeedBraces NPathComplexity UnusedImports WhitespaceAround
  echo '</module></module>'
} >checks.xml
# Its status is the number of files with syntax that is newer than it.
checkstyle -c checks.xml sources/*.java >report || echo "status $?"
grep '^.WARN' report | sed "s|$PWD||"
