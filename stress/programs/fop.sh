#!/usr/bin/env bash
# Apache FOP sets a text with SVG figures, which Batik draws, as a PDF. PDFBox then reads and renders that.
# packages: fop libpdfbox2-java
{
  echo '<root xmlns="http://www.w3.org/1999/XSL/Format"><layout-master-set><simple-page-master master-name="a"'
  echo 'page-width="21cm" page-height="29cm" margin="2cm"><region-body column-count="2"/></simple-page-master>'
  echo '</layout-master-set><page-sequence master-reference="a"><flow flow-name="xsl-region-body">'
  for licence in Apache-2.0 GFDL-1.3 GPL-2 GPL-3 LGPL-2.1 MPL-2.0; do
    echo '<block><instream-foreign-object><svg xmlns="http://www.w3.org/2000/svg" width="200" height="90">'
    echo '<path d="M9 80 C40 0 90 0 120 80 S180 50 190 9" stroke="teal" stroke-width="5" fill="gold"/></svg>'
    echo '</instream-foreign-object></block><block text-align="justify">'
    tr -d '<>&\f' <"/usr/share/common-licenses/$licence" | sed 's|^$|</block><block text-align="justify">|'
    echo '</block>'
  done
  echo '</flow></page-sequence></root>'
} >book.fo
fop book.fo -pdf book.pdf
export CLASSPATH=/usr/share/java/pdfbox2-tools.jar:/usr/share/java/pdfbox2.jar:/usr/share/java/fontbox2.jar
CLASSPATH+=:/usr/share/java/commons-logging.jar
java org.apache.pdfbox.tools.ExtractText -console book.pdf
java org.apache.pdfbox.tools.PDFToImage -format png -endPage 6 book.pdf
sha256sum ./*.png
