INSERT INTO `departures` (`at`, `userId`, `record`)
SELECT json_extract(`value`, '$.at'), json_extract(`value`, '$.userId'), `value`
FROM `request_batches`, json_each(`request_batches`.`records`)
WHERE json_extract(`value`, '$.cloudTokens') > 0 OR json_extract(`value`, '$.reason') IS NOT NULL
ORDER BY `request_batches`.`at`, `key`;
