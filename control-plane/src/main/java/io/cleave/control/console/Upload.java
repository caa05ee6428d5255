package io.cleave.control.console;

import jakarta.servlet.http.HttpSessionBindingEvent;
import jakarta.servlet.http.HttpSessionBindingListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;
import org.springframework.web.multipart.MultipartFile;

/** A file that waits in a folder of its own between its preview and its load. It goes when it leaves its session. */
record Upload(Path folder, String name) implements HttpSessionBindingListener {
    static Upload of(MultipartFile sent) throws IOException {
        // The name shows in messages, and its ending tells the format.
        String safe = String.valueOf(sent.getOriginalFilename())
                .replaceAll("[^\\w.-]", "_")
                .replaceFirst("^[.-]*", "");
        Upload upload = new Upload(
                Files.createTempDirectory("cleave-upload-"),
                safe.isEmpty() ? "file" : safe.substring(Math.max(0, safe.length() - 100)));
        sent.transferTo(upload.folder.resolve(upload.name));
        return upload;
    }

    @Override
    public void valueUnbound(HttpSessionBindingEvent event) {
        FileSystemUtils.deleteRecursively(folder.toFile());
    }
}
