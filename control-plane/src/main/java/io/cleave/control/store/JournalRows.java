package io.cleave.control.store;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.NativeQuery;
import org.springframework.data.repository.Repository;

interface JournalRows extends Repository<JournalRow, Long> {
    Optional<JournalRow> findById(Long version);

    /** At most this many, and none after the one that takes their bodies past this size. */
    @NativeQuery("""
            select * from journal where version in (
              select version from (
                select version, sum(bytes) over (order by version desc) - bytes as newer
                from (select version, coalesce(octet_length(body), 0) as bytes
                      from journal order by version desc fetch first :count rows only) latest
              ) summed where newer < :bytes)
            order by version desc""")
    List<JournalRow> newest(int count, long bytes);

    @Modifying
    @NativeQuery("insert into journal (version, hash, body) values (:version, :hash, :body)")
    void append(long version, String hash, @Nullable String body);

    @Modifying
    @NativeQuery("update journal set requests = :requests where version = :version")
    void noteRequests(long version, String requests);

    @NativeQuery("select count(*) from journal where version > :version and position(:request in requests) > 0")
    long countCarryingOut(String request, long version);

    @Modifying
    @NativeQuery("update journal set body = null where version = :version")
    void trim(long version);

    @Modifying
    @NativeQuery("delete from journal")
    void clear();
}
