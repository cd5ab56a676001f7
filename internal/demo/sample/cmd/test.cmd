@echo off
set STATUS=0
call :expect 2024 leap
call :expect 2023 common
call :expect 1900 common
call :expect 2000 leap
exit /b %STATUS%

:expect
call .\leap.cmd %1
if "%KIND%"=="%2" (echo ok    %1 is a %2 year) else (echo FAIL  %1: got %KIND%, want %2& set STATUS=1)
exit /b 0
