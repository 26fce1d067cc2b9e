-- A title or query in lower case, without accents or punctuation, and with one space between words.
CREATE MACRO normalised_words(phrase) AS trim(regexp_replace(
    replace(regexp_replace(lower(strip_accents(phrase)), '[''’]', '', 'g'), '&', ' and '), '[^\pL\pN]+', ' ', 'g'
))
