// Return the settings that give the address of the server's Browser.
SHOW SETTINGS YIELD name, value
WHERE name IN ['server.http.advertised_address', 'server.https.advertised_address', 'server.https.enabled']
RETURN name, value
