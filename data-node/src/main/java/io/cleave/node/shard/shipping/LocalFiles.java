package io.cleave.node.shard.shipping;

import io.cleave.node.storage.folder.SegmentFile;
import io.cleave.node.storage.folder.SegmentFile.Content;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.stereotype.Component;

/**
 * Where this node already has which bytes. A core offers its folder's files whenever they change. It must withdraw them
 * before a name that it offered can come to mean other bytes; a file that is simply gone does no harm.
 */
@Component
public final class LocalFiles {
    private final Map<Path, Set<SegmentFile>> byFolder = new HashMap<>();
    private final Map<Content, Set<Path>> byContent = new HashMap<>();

    /** What a core offered when it failed. Other cores may hold links to the same damaged bytes. */
    private final Set<Content> suspect = new HashSet<>();

    /** Replaces what was offered of this folder. */
    public synchronized void offer(Path folder, List<SegmentFile> files) {
        Set<SegmentFile> offered = new HashSet<>(files);
        Set<SegmentFile> before = offered.isEmpty() ? byFolder.remove(folder) : byFolder.put(folder, offered);
        for (SegmentFile file : before == null ? Set.<SegmentFile>of() : before) {
            Set<Path> paths = byContent.get(file.content());
            if (!offered.contains(file)
                    && paths != null
                    && paths.remove(folder.resolve(file.name()))
                    && paths.isEmpty()) {
                byContent.remove(file.content());
                suspect.remove(file.content());
            }
        }
        for (SegmentFile file : offered) {
            if (file.content().isShareable() && (before == null || !before.contains(file))) {
                byContent.computeIfAbsent(file.content(), _ -> new HashSet<>()).add(folder.resolve(file.name()));
            }
        }
    }

    public void withdraw(Path folder) {
        offer(folder, List.of());
    }

    /** Withdraws all that was offered of a core's folders. */
    public synchronized void withdrawUnder(Path core) {
        byFolder.keySet().stream()
                .filter(folder -> folder.startsWith(core))
                .toList()
                .forEach(this::withdraw);
    }

    /** From now on the files that a core has offered are checked before they are linked. */
    public synchronized void distrustUnder(Path core) {
        byFolder.forEach((folder, files) -> {
            if (folder.startsWith(core)) {
                files.stream()
                        .map(SegmentFile::content)
                        .filter(Content::isShareable)
                        .forEach(suspect::add);
            }
        });
    }

    /** Links the target to these bytes, if the node has them whole. */
    boolean link(Content content, Path target) throws IOException {
        // The lock keeps an offer from being withdrawn meanwhile.
        synchronized (this) {
            if (!linkAny(content, target)) {
                return false;
            }
            if (!suspect.contains(content)) {
                return true;
            }
        }
        if (content.matches(target)) {
            return true;
        }
        Files.delete(target);
        return false;
    }

    private boolean linkAny(Content content, Path target) throws IOException {
        for (Path existing : byContent.getOrDefault(content, Set.of())) {
            if (tryLink(existing, target)) {
                return true;
            }
        }
        return false;
    }

    static boolean tryLink(Path existing, Path target) throws IOException {
        try {
            Files.createLink(target, existing);
            return true;
        } catch (NoSuchFileException mergedAway) {
            return false;
        }
    }
}
