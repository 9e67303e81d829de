-- A reader needs the schema that the tables are in, unless that is `public`.
DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'blondie_reader') THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO blondie_reader',
            (SELECT relnamespace::regnamespace FROM pg_class WHERE oid = 'runs'::regclass));
    END IF;
END
$$;
