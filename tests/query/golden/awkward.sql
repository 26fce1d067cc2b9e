SELECT * FROM (VALUES
    (1, 'plain', 1.5::DOUBLE, 1.10::DECIMAL(38, 9), 1::HUGEINT, DATE '2024-02-29', TIMESTAMPTZ '2024-01-01 12:30:00+02', [1.5::DOUBLE], true),
    (2, 'a,"b"' || chr(10) || 'c|d' || chr(9), 'nan', 12345678901234567890.123456789, 170141183460469231731687303715884105727, 'infinity', NULL, ['inf'::DOUBLE, NULL], false),
    (3, '=1+1', '-inf', -0.5, -9007199254740993, DATE '0044-03-15', NULL, [], NULL),
    (4, '', 1e-9, NULL, NULL, NULL, NULL, NULL, NULL),
    (5, NULL, 1e300, NULL, NULL, NULL, NULL, NULL, NULL),
    (6, chr(27) || '[31m 日本 <b>*NaN*</b> 007', 0.1, NULL, NULL, NULL, NULL, NULL, NULL)
) AS awkward(id, "a, ""name""", float, decimal, huge, day, moment, list, flag)
