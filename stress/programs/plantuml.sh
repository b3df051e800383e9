#!/usr/bin/env bash
# PlantUML draws sequence diagrams with headless AWT, as PNG and as SVG.
# packages: plantuml
for diagram in {1..8}; do
  {
    echo @startuml
    for step in {1..25}; do echo "P$((step * diagram % 5)) -> P$((step % 7)): Größe $step"; done
    echo @enduml
  } >"d$diagram.puml"
done
plantuml -nometadata -tpng ./*.puml
plantuml -nometadata -tsvg ./*.puml
sha256sum ./*.png
sed '/Java Runtime\|^JVM:\|Java Version/d' ./*.svg | sha256sum
