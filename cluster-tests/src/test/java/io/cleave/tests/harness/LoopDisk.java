package io.cleave.tests.harness;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;

/** An ext4 file system in a file, which can fill up, fail and lose what was not fsynced. */
public final class LoopDisk {
    /** EXT4_IOC_SHUTDOWN, with the flag that flushes neither the data nor the journal. */
    private static final String SHUT_DOWN =
            "open(D, $ARGV[0]) or die $!; $flag = pack('L', 2); ioctl(D, 0x8004587D, $flag) or die $!";

    private final Path folder;
    private final String image;

    LoopDisk(Path folder, int megabytes) {
        this.folder = folder;
        this.image = folder + ".image";
        Commands.run("mkfs.ext4", "-q", "-m", "0", "-b", "4096", "-i", "8192", image, megabytes + "M");
        mount();
    }

    private void mount() {
        Commands.run("mount", "-o", "loop,X-mount.mkdir", image, folder.toString());
    }

    void unmount() {
        // The kernel may still be closing the files of a process that has just been killed.
        await().ignoreExceptionsInstanceOf(AssertionError.class)
                .pollDelay(Duration.ZERO)
                .until(() -> Commands.run("umount", folder.toString()), _ -> true);
    }

    /** From now on nothing reaches the disk, and every write and fsync fails. */
    public void fail() {
        Commands.run("perl", "-e", SHUT_DOWN, folder.toString());
    }

    /** After {@link #fail}, and with no process using it: mounts what had reached the disk. */
    public void recover() {
        unmount();
        mount();
    }

    public double fullness() {
        return 1 - (double) folder.toFile().getUsableSpace() / folder.toFile().getTotalSpace();
    }

    /** Takes all the free space but this share of the disk, as another program might. */
    public void fillLeaving(double share) {
        Path filler = folder.resolve("filler");
        long bytes = filler.toFile().length()
                + folder.toFile().getUsableSpace()
                - (long) (share * folder.toFile().getTotalSpace());
        // Allocating too much fails, but only after taking all there is.
        Commands.run(
                "sh",
                "-c",
                "fallocate -l \"$1\" \"$2\" || [ -s \"$2\" ]",
                "-",
                Long.toString(bytes),
                filler.toString());
    }

    public void free() {
        Commands.run("rm", "-f", folder.resolve("filler").toString());
    }
}
