#!/usr/bin/env bash
# Saxon makes, groups and sorts 100,000 records with XQuery and XSLT.
# packages: libsaxonhe-java
export CLASSPATH=/usr/share/java/Saxon-HE.jar
cat >make.xq <<'END'
<sales>{ for $n in 1 to 100000 return <sale shop="s{$n * $n mod 997}" price="{$n mod 89}.{$n mod 100}">{
  format-integer($n, 'w') }</sale> }</sales>
END
cat >report.xsl <<'END'
<stylesheet xmlns="http://www.w3.org/1999/XSL/Transform" xmlns:xs="http://www.w3.org/2001/XMLSchema" version="3.0">
  <output method="text"/>
  <template match="sales"><for-each-group select="sale" group-by="@shop"><sort select="current-grouping-key()"/>
    <value-of select="@shop, sum(current-group()/xs:decimal(@price)),
                      count(distinct-values(current-group()/tokenize(., '[ -]'))), '&#10;'"/>
  </for-each-group></template>
</stylesheet>
END
java net.sf.saxon.Query make.xq -o:sales.xml
java net.sf.saxon.Transform sales.xml report.xsl
