// Where the server offers the Browser
SHOW SETTINGS YIELD name, value
WHERE name IN ['server.http.advertised_address', 'server.https.advertised_address', 'server.https.enabled']
RETURN name, value
