package io.cleave.model.definition;

import java.time.Duration;
import java.util.Optional;

/** The settings of a collection that have no feature of their own to declare them. */
public final class CollectionSettings {
    public static final SettingKey<Duration> REFRESH_INTERVAL = SettingKey.time("index.refresh_interval", "1s");
    public static final SettingKey<Duration> SLOW_SEARCH =
            SettingKey.time("index.search.slowlog.threshold.query.warn", "1s");
    public static final SettingKey<Boolean> HIDDEN = SettingKey.flag("index.hidden", false);
    public static final SettingKey<Boolean> WRITE_BLOCK = SettingKey.flag("index.blocks.write", false);
    public static final SettingKey<Boolean> READ_ONLY = SettingKey.flag("index.blocks.read_only", false);
    public static final SettingKey<Boolean> READ_ONLY_ALLOW_DELETE =
            SettingKey.flag("index.blocks.read_only_allow_delete", false);

    /** Only {@code _close} and {@code _open} change it. */
    public static final SettingKey<Boolean> CLOSED = SettingKey.flag("index.verified_before_close", false);

    public static final SettingKey<Optional<ReplicaRange>> AUTO_EXPAND =
            new SettingKey<>(ReplicaRange.SETTING, "false", ReplicaRange::parse);

    public static final SettingKey<Boolean> LENIENT_QUERY_STRINGS =
            SettingKey.flag("index.query_string.lenient", false);

    private CollectionSettings() {}
}
