package io.cleave.model.definition;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The bounds within which a collection has a copy of each shard on every node. */
public record ReplicaRange(int least, int most) {
    static final String SETTING = "index.auto_expand_replicas";
    private static final int MAX_REPLICAS = 255;
    private static final Pattern FORM = Pattern.compile("(\\d{1,3})-(\\d{1,9}|all)");

    /** Empty for "false". */
    static Optional<ReplicaRange> parse(String text) {
        if (text.equals("false")) {
            return Optional.empty();
        }
        Matcher form = FORM.matcher(text);
        if (form.matches()) {
            int least = Integer.parseInt(form.group(1));
            int most = form.group(2).equals("all")
                    ? MAX_REPLICAS
                    : Math.min(MAX_REPLICAS, Integer.parseInt(form.group(2)));
            if (least <= most) {
                return Optional.of(new ReplicaRange(least, most));
            }
        }
        throw SettingKey.refusal(SETTING, text, "[false], or a range of replicas such as [0-2] or [1-all]");
    }

    public int replicasOn(int nodes) {
        return Math.clamp(nodes - 1L, least, most);
    }
}
