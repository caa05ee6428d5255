package io.cleave.control.store;

import java.util.Optional;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.NativeQuery;
import org.springframework.data.repository.Repository;

interface LeaseRows extends Repository<LeaseRow, Integer> {
    Optional<LeaseRow> findById(Integer id);

    /** Returns 1 if the lease was free, had run out, or was this holder's before it restarted. */
    @Modifying
    @NativeQuery("""
            update lease set holder = :holder, address = :address, epoch = epoch + 1, commits = 0,
                renewed_at = current_timestamp
            where :unopposed or holder in ('', :holder) or renewed_at < current_timestamp - interval '5' second""")
    int take(String holder, String address, boolean unopposed);

    /** Returns 1 if the epoch still stands. The row then stays locked, so no one takes over before the commit. */
    @Modifying
    @NativeQuery("""
            update lease set renewed_at = current_timestamp, commits = commits + :adding
            where epoch = :epoch and commits = :commits""")
    int renew(long epoch, long commits, int adding);

    @Modifying
    @NativeQuery("update lease set holder = '' where epoch = :epoch")
    void release(long epoch);

    @Modifying
    @NativeQuery("update lease set cluster_id = :clusterId where cluster_id = ''")
    void found(String clusterId);

    @Modifying
    @NativeQuery("update lease set cluster_id = :clusterId")
    void adopt(String clusterId);
}
