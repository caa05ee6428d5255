package io.cleave.control.console;

import static java.util.Objects.requireNonNull;

import io.cleave.control.placement.Refusal;
import io.cleave.ui.UploadReport;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.multipart.MultipartFile;

/** Takes a CSV or JSON file, shows the fields and the first documents that it would give, and then loads it. */
@Controller
final class UploadPage {
    private static final String PAGE = "/upload";
    private static final String UPLOAD = "upload";

    /** By the loader's option, the label of the form's field. */
    private static final Map<String, String> OPTIONS = Map.of(
            "collection",
            "Collection",
            "id",
            "Field of the ids",
            "date-format",
            "Date format",
            "decimal",
            "Decimal mark",
            "separator",
            "Separator",
            "encoding",
            "Encoding",
            "header-line",
            "Line of the header",
            "records",
            "Key of the records");

    private final Loader loader;
    private final Uploads uploads;

    UploadPage(Loader loader, Uploads uploads) {
        this.uploads = uploads;
        this.loader = loader;
    }

    @GetMapping(PAGE)
    String show(HttpSession session, Model model) {
        model.addAttribute("labels", OPTIONS);
        if (session.getAttribute(UPLOAD) instanceof Upload upload) {
            model.addAttribute("file", upload.name()).addAttribute("upload", upload.id());
        }
        return "upload";
    }

    @PostMapping(PAGE)
    String read(
            @RequestParam(required = false) @Nullable MultipartFile file,
            @RequestParam Map<String, String> given,
            HttpSession session,
            Model model)
            throws IOException, InterruptedException {
        boolean isNew = file != null && !file.isEmpty();
        if (isNew) {
            session.setAttribute(UPLOAD, uploads.keep(requireNonNull(file)));
        }
        if (!(session.getAttribute(UPLOAD) instanceof Upload upload)) {
            throw Refusal.of("choose a file that is not empty");
        }
        if (!isNew && !upload.id().equals(given.get(UPLOAD))) {
            throw Refusal.of("another tab has chosen %s since. Preview that, or choose your file again."
                    .formatted(upload.name()));
        }
        List<String> options = OPTIONS.keySet().stream()
                .filter(option -> !given.getOrDefault(option, "").isEmpty())
                .map(option -> "--%s=%s".formatted(option, given.get(option)))
                .toList();
        boolean preview = isNew || !given.containsKey("load");
        UploadReport report = run(upload, options, preview, session);
        model.addAttribute(
                        "report",
                        new UploadReport(
                                report.failed(),
                                report.result(),
                                report.notes().stream()
                                        .map(UploadPage::inOwnWords)
                                        .toList()))
                .addAttribute("preview", preview)
                .addAttribute("typed", given);
        return show(session, model);
    }

    private UploadReport run(Upload upload, List<String> options, boolean preview, HttpSession session)
            throws IOException, InterruptedException {
        if (!upload.claim()) {
            throw Refusal.of("this file is being read already");
        }
        try {
            UploadReport report = loader.run(upload, options, preview);
            if (!preview && !report.failed() && upload.equals(session.getAttribute(UPLOAD))) {
                // Loading it again would double the documents that have no id.
                session.removeAttribute(UPLOAD);
            }
            return report;
        } finally {
            upload.release();
        }
    }

    private static String inOwnWords(String note) {
        return OPTIONS.keySet().stream()
                .reduce(
                        note,
                        (text, option) -> text.replace("--" + option + " ", "“%s” ".formatted(OPTIONS.get(option))));
    }
}
