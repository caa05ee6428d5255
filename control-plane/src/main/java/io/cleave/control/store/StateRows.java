package io.cleave.control.store;

import java.util.List;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.NativeQuery;
import org.springframework.data.repository.Repository;

interface StateRows extends Repository<StateRow, StateRow.Key> {
    List<StateRow> findAll();

    /** One statement, where saving an entity would first read the row that it replaces. */
    @Modifying
    @NativeQuery("""
            merge into state using (values (1)) as one (one) on kind = :kind and name = :name and part = :part
            when matched then update set body = :body
            when not matched then insert (kind, name, part, body) values (:kind, :name, :part, :body)""")
    void put(String kind, String name, String part, String body);

    @Modifying
    @NativeQuery("delete from state where kind = :kind and name = :name")
    void remove(String kind, String name);

    @Modifying
    @NativeQuery("delete from state where kind not in ('OPERATION', 'TASK')")
    void removeTopology();
}
