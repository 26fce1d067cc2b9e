-- A person's number below 2^32, from the MD5 of a seed and their id. Modulo 5 it is their fold in `workbench target`.
CREATE MACRO target_lottery(person_id, random_seed := 0) AS
('0x' || md5(random_seed::VARCHAR || ':' || person_id)[:8])::UINTEGER
