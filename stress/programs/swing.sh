#!/usr/bin/env bash
# A Swing window under an X server gets clicks and keys from a robot, and is photographed.
# packages: xvfb xauth
cat >Window.java <<'END'
import java.awt.Robot;
import java.awt.event.InputEvent;
import javax.swing.*;

void main() throws Exception {
    var typed = new CompletableFuture<String>();
    var frame = new JFrame();
    SwingUtilities.invokeAndWait(() -> {
        var field = new JTextField();
        field.addActionListener(_ -> typed.complete(field.getText()));
        frame.add(field, "North");
        frame.add(new JTree(), "West");
        frame.add(new JEditorPane("text/html", "<h1>Weft</h1><ol><li>warp<li><i>woof</i></ol>"));
        frame.setUndecorated(true);
        frame.setBounds(0, 0, 400, 300);
        frame.setVisible(true);
    });
    var robot = new Robot();
    robot.setAutoWaitForIdle(true);
    robot.mouseMove(50, 8);
    robot.mousePress(InputEvent.BUTTON1_DOWN_MASK);
    robot.mouseRelease(InputEvent.BUTTON1_DOWN_MASK);
    for (int key : "LOOM\n".toCharArray()) {
        robot.keyPress(key);
        robot.keyRelease(key);
    }
    IO.println(typed.get(1, TimeUnit.MINUTES));
    // Below the field, whose caret blinks.
    var shot = robot.createScreenCapture(new java.awt.Rectangle(0, 30, 400, 270));
    javax.imageio.ImageIO.write(shot, "png", new File("shot.png"));
    System.exit(0);
}
END
xvfb-run --auto-servernum java Window.java
sha256sum shot.png
