-- A wide table of web events, mostly text. Every value is a function of its row number.
CREATE MACRO draw(i, salt, n) AS CAST(hash(i || salt) % n AS INTEGER);
CREATE MACRO skewed(i, salt, n) AS CAST(floor(n * pow(draw(i, salt, 1000000) / 1e6, 3)) AS INTEGER);
CREATE MACRO pick(i, salt, choices) AS string_split(choices, ' ')[1 + skewed(i, salt, len(string_split(choices, ' ')))];
CREATE MACRO word(i, salt) AS [
    'account', 'basket', 'browse', 'cache', 'cancel', 'card', 'checkout', 'click', 'coupon', 'delivery',
    'discount', 'error', 'fetch', 'filter', 'gift', 'help', 'image', 'invoice', 'item', 'login',
    'member', 'mobile', 'offer', 'order', 'page', 'payment', 'price', 'product', 'profile', 'refund',
    'request', 'retry', 'return', 'review', 'search', 'server', 'session', 'shipping', 'signup', 'stock',
    'timeout', 'token', 'update', 'upstream', 'video', 'wishlist'
][1 + draw(i, salt, 46)];
CREATE MACRO sometimes(i, salt, percent, value) AS CASE WHEN draw(i, salt, 100) < percent THEN value END;

SELECT
    1000000000 + i AS event_id,
    TIMESTAMP '2025-01-01' + to_milliseconds(i * 31000 + draw(i, 'time', 31000)) AS event_time,
    CAST(event_time AS DATE) AS event_date,
    pick(i, 'type', 'view click scroll search add_to_cart login checkout purchase logout error') AS event_type,
    'u-' || left(md5('user' || person), 12) AS user_id,
    pick(person, 'country', 'US DE GB IN FR BR JP CA AU ES IT NL MX SE PL KR TR ZA AR NG') AS country,
    pick(person, 'device', 'phone desktop tablet tv') AS device,
    CAST(pick(i, 'status', '200 200 200 200 304 302 404 500') AS INTEGER) AS status,
    5 + skewed(i, 'duration', 30000) AS duration_ms,
    CAST(skewed(i, 'amount', 10000000) * 0.01 AS DECIMAL(12, 2)) AS amount,
    CAST(draw(i, 'discount', 11) * 0.01 AS DECIMAL(12, 2)) AS discount,
    1 + skewed(i, 'items', 20) AS items,
    '/' || word(page, 'a') || '/' || word(page, 'b') || '/' || page AS path,
    word(page, 'a') || ' ' || word(page, 'b') || ' and ' || word(page, 'c') || ' | Example Shop' AS title,
    concat_ws(' ', word(i, 'm0'), word(i, 'm1'), word(i, 'm2'), word(i, 'm3'), word(i, 'm4'), word(i, 'm5'), word(i, 'm6'), word(i, 'm7')) AS message,
    'https://shop.example.com' || path || '?ref=' || word(i, 'ref') || '&n=' || draw(i, 'n', 1000) AS url,
    sometimes(visit, 'referred', 60, 'https://' || word(visit, 'site') || '.example.org/' || word(visit, 'from')) AS referrer,
    md5('visit' || visit) AS session_id,
    CAST(CAST(md5('request' || i) AS UUID) AS VARCHAR) AS request_id,
    sometimes(person, 'known', 40, word(person, 'name') || person || '@example.net') AS email,
    concat_ws('.', 10, draw(visit, 'ip1', 256), draw(visit, 'ip2', 256), draw(visit, 'ip3', 256)) AS ip,
    word(skewed(person, 'city', 2000), 'x') || word(skewed(person, 'city', 2000), 'y') || 'ton' AS city,
    pick(person, 'language', 'en-US en-GB de-DE fr-FR pt-BR ja-JP es-ES it-IT nl-NL') AS language,
    pick(person, 'os', 'Android iOS Windows macOS Linux ChromeOS') AS os,
    pick(person, 'browser', 'Chrome Safari Edge Firefox Opera') AS browser,
    'Mozilla/5.0 (' || os || '; ' || device || ') AppleWebKit/537.36 (KHTML, like Gecko) ' || browser || '/' || (140 - skewed(person, 'version', 30)) || '.0' AS user_agent,
    pick(person, 'screen', '390x844 1920x1080 412x915 1440x900 2560x1440 820x1180') AS screen,
    '4.' || i // 40000 || '.' || skewed(visit, 'patch', 4) AS app_version,
    pick(i, 'method', 'GET GET POST PUT DELETE') AS method,
    'web-' || draw(i, 'host', 200) || '.example.internal' AS host,
    sometimes(visit, 'paid', 30, word(visit, 'campaign') || '-' || strftime(event_date, '%Y-%m')) AS campaign,
    pick(visit, 'channel', 'direct organic paid social email affiliate') AS channel,
    sometimes(person, 'tested', 50, word(i // 50000, 'test') || ':' || pick(person, 'arm', 'control a b')) AS experiment,
    sometimes(i, 'searched', 15, word(i, 's1') || ' ' || word(i, 's2')) AS search_terms,
    sometimes(i, 'product', 45, 'SKU-' || upper(left(md5('sku' || skewed(i, 'sku', 30000)), 8))) AS sku,
    word(page, 'a') || ' > ' || word(page, 'b') AS category,
    pick(person, 'country', 'USD EUR GBP INR BRL JPY') AS currency,
    CASE WHEN status >= 400 THEN word(i, 'e1') || ' failed: ' || word(i, 'e2') || ' ' || word(i, 'e3') END AS "error",
    '{"position":' || draw(i, 'position', 48) || ',"list":"' || word(i, 'list') || '","tab":"' || word(i, 'tab') || '"}' AS properties,
    email IS NOT NULL AS signed_in
FROM (
    -- These repeat over rows, so that the columns made from one of them agree with each other.
    SELECT i, (i + draw(i, 'visit', 400)) // 8 AS visit, skewed(visit, 'person', 200000) AS person, skewed(i, 'page', 20000) AS page
    FROM range(1000000) numbers(i)
);
