package io.cleave.node.cluster.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the machine's other users out. A closed folder protects all that is under it, under any of its hard links. */
public final class PrivateFiles {
    private static final Logger LOG = LoggerFactory.getLogger(PrivateFiles.class);
    private static final String MODE = "unix:mode";
    private static final int GROUP_AND_OTHERS = 0b000_111_111;
    /** Marks a folder that everybody shares, such as /tmp. */
    private static final int STICKY = 1 << 9;

    private PrivateFiles() {}

    /** Leaves a file or folder to its owner alone, if it exists and this process may. */
    public static void restrict(Path path) {
        try {
            int mode = (int) Files.getAttribute(path, MODE);
            if ((mode & GROUP_AND_OTHERS) != 0 && (mode & STICKY) == 0) {
                Files.setAttribute(path, MODE, mode & ~GROUP_AND_OTHERS);
            }
        } catch (NoSuchFileException _) {
            // It will be private when it is made.
        } catch (IOException failure) {
            LOG.warn("Could not close {} to other users: {}", path, failure.toString());
        }
    }
}
