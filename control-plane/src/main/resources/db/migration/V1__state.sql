-- Runs unchanged on PostgreSQL and on H2.

create table lease (
    id         integer primary key,
    cluster_id varchar not null,
    holder     varchar not null,
    epoch      bigint not null,
    renewed_at timestamp with time zone not null
);

insert into lease values (1, '', '', 0, current_timestamp);

create table state (
    kind varchar not null,
    name varchar not null,
    part varchar not null,
    body varchar not null,
    primary key (kind, name, part)
);

create table journal (
    version bigint primary key,
    hash    varchar not null,
    body    varchar
);
