package io.cleave.control.config;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code cleave.*} properties of a control plane.
 *
 * @param dir the process's own folder
 */
@ConfigurationProperties("cleave")
public record ControlSettings(
        @DefaultValue("control-plane-data") String dir,
        @DefaultValue("") String password,
        @DefaultValue("") String clusterSecret,
        @DefaultValue ReshardLimits reshard) {

    /** When a reshard that has not cut over is given up. */
    public record ReshardLimits(
            @DefaultValue("5m") Duration nodeAbsence,
            @DefaultValue("16GB") DataSize pinnedLogSize) {}

    public ControlSettings {
        if (password.isBlank() || clusterSecret.isBlank()) {
            throw new IllegalArgumentException("set CLEAVE_PASSWORD and CLEAVE_CLUSTER_SECRET in the environment");
        }
    }

    @Override
    public String toString() {
        return "ControlSettings[dir=%s, reshard=%s]".formatted(dir, reshard);
    }
}
